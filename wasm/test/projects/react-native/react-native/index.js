// As much of React Native as the package uses. The whole needs a device.

exports.TurboModuleRegistry = { get: (name) => globalThis.__turboModuleProxy?.(name) ?? null };
