// React Native's own configuration, less React Native itself, which needs a device.

const { getDefaultConfig, mergeConfig } = require("@react-native/metro-config");
const { realpathSync } = require("node:fs");

const tools = realpathSync(`${__dirname}/../node_modules`);

module.exports = mergeConfig(getDefaultConfig(__dirname), {
  watchFolders: ["@babel/runtime", "@react-native/js-polyfills", "metro-runtime"].map((name) => `${tools}/${name}`),
  resolver: { nodeModulesPaths: [tools], useWatchman: false },
  serializer: { getModulesRunBeforeMainModule: () => [] },
  reporter: { update() {} },
  maxWorkers: 1,
});
