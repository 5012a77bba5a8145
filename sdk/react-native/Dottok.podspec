require 'json'

package = JSON.parse(File.read(File.join(__dir__, 'package.json')))

Pod::Spec.new do |spec|
  spec.name = 'Dottok'
  spec.version = package['version']
  spec.summary = package['description']
  spec.homepage = 'https://example.invalid/dottok' # CocoaPods wants one, also for a local pod.
  spec.authors = 'dottok'
  spec.license = { :file => 'LICENSE' }
  spec.source = { :path => '.' }
  spec.platforms = { :ios => min_ios_version_supported }
  spec.source_files = 'cpp/*.{h,cpp}', 'ios/*.mm'
  spec.private_header_files = 'cpp/*.h' # They are C++, which Swift must not meet in a module.
  spec.vendored_frameworks = 'ios/CDottok.xcframework'
  install_modules_dependencies(spec)
end
