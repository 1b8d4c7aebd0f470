/** For work whose failure needs no explanation, such as reading a file that may be gone. */
export function unlessThrown<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
