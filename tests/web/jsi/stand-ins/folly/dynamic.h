#pragma once
namespace folly {
struct dynamic {};
}
