// A module in C++ alone: there is no Gradle project, and nothing for codegen to do.
module.exports = {
  dependency: {
    platforms: {
      android: {
        libraryName: "DottokSpec",
        cmakeListsPath: "spec/CMakeLists.txt",
        cxxModuleCMakeListsPath: "CMakeLists.txt",
        cxxModuleCMakeListsModuleName: "dottok_module",
        cxxModuleHeaderName: "DottokModule",
      },
    },
  },
};
