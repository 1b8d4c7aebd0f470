interface Memory<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The value that a Map or WeakMap holds for `key`, computed first if it holds none. */
export function remember<Key, Value>(memory: Memory<Key, Value>, key: Key, compute: () => Value): Value {
  if (!memory.has(key)) memory.set(key, compute());
  return memory.get(key) as Value;
}
