Pod::Spec.new do |spec|
  spec.name = 'dottok'
  spec.version = '0.0.0'
  spec.summary = 'A small, fast and exact tokenizer.'
  spec.homepage = 'https://example.invalid/dottok' # CocoaPods wants one, also for a local pod.
  spec.authors = 'dottok'
  spec.license = { :file => '../LICENSE' }
  spec.source = { :path => '.' }
  spec.ios.deployment_target = '13.0'
  spec.osx.deployment_target = '11.0'
  spec.source_files = 'dottok/Sources/dottok/*.c'
  spec.vendored_frameworks = 'dottok/CDottokDart.xcframework'
  spec.pod_target_xcconfig = { 'EXCLUDED_ARCHS[sdk=iphonesimulator*]' => 'i386' }
end
