__attribute__((objc_root_class))
@interface NSObject
@end
