name: dottok
description: A small, fast and exact tokenizer, with its models.
version: 0.0.0
publish_to: none

# Flutter is not named, so that plain Dart can depend on the package too.
environment:
  sdk: ^3.7.0
