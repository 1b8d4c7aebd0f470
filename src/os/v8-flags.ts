const LARGE_TEXT = 4 * 1024 * 1024;

/**
 * Where memory is plentiful, V8 lets garbage grow to several times what is in use. From the first large
 * fixture on, this process collects it sooner, which is slower.
 */
export function limitGarbageFor(sources: readonly { text: string }[]): void {
  if (sources.some(({ text }) => text.length > LARGE_TEXT))
    process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=20');
}

/** A short fixture runs much code a little, and optimising all that costs more than it saves. Long loops still are. */
export function optimiseOnlyHotCode(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=2000000');
}
