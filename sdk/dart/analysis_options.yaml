analyzer:
  language:
    strict-casts: true
    strict-inference: true
    strict-raw-types: true

formatter:
  page_width: 120

linter:
  rules:
    - always_declare_return_types
    - annotate_overrides
    - await_only_futures
    - camel_case_types
    - collection_methods_unrelated_type
    - directives_ordering
    - library_private_types_in_public_api
    - non_constant_identifier_names
    - prefer_final_locals
    - prefer_single_quotes
    - unawaited_futures
    - unnecessary_this
    - unrelated_type_equality_checks
