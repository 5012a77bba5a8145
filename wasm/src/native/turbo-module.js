// @ts-expect-error It is the app's.
import { TurboModuleRegistry } from "react-native";

/**
 * sdk/react-native's module, or null where the app was built without it, as Expo Go is.
 * @type {{
 *   abiVersion(): number,
 *   open(file: Uint8Array, cacheSize: number): any,
 *   drop(handle: object): void,
 *   unpack(text: string, size: number): ArrayBuffer,
 * } | null}
 */
export const turboModule = TurboModuleRegistry.get("Dottok");
