declare module "fs-native-extensions" {
  /** Takes the operating system's exclusive lock on an open file. False when another descriptor has it. */
  export function tryLock(fd: number): boolean
}
