import { describeKeys, isPrintable, splitKeys } from '../model/keys';

/** What was typed on a terminal, with text in quotes and keys by name: `"ls" enter down ×3`. */
export function describeTyping(text: string): string {
  const words: string[] = [];
  let typing = false;
  for (const key of splitKeys(text)) {
    if (!isPrintable(key)) words.push(describeKeys(key).replace(/^‹(.*)›$/, '$1'));
    else words.push(`${typing ? (words.pop()?.slice(0, -1) ?? '') : '"'}${key}"`);
    typing = isPrintable(key);
  }
  return listKeys(words);
}

export function listKeys(keys: readonly string[]): string {
  let count = 0;
  const words = keys.flatMap((key, index) => {
    count = key === keys[index - 1] ? count + 1 : 1;
    if (key === keys[index + 1]) return [];
    return count > 1 ? `${key} ×${count}` : key;
  });
  return words.join(' ');
}
