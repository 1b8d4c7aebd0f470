/** X's names for the keys that a browser names otherwise. */
const KEYSYMS: Record<string, string> = {
  Control: 'ctrl',
  Ctrl: 'ctrl',
  Alt: 'alt',
  Shift: 'shift',
  Meta: 'super',
  Enter: 'Return',
  Backspace: 'BackSpace',
  Space: 'space',
  PageUp: 'Prior',
  PageDown: 'Next',
};

/** A key or a combination, such as "Control+A", as xdotool takes it. */
export function keysymsOf(combination: string): string {
  const keys = combination.split(/\+(?!$)/);
  return keys
    .map((key) => {
      if (Object.hasOwn(KEYSYMS, key)) return KEYSYMS[key];
      // With a capital letter, xdotool would hold Shift too.
      if (/^[a-z]$/i.test(key)) return keys.length > 1 ? key.toLowerCase() : key;
      if (Array.from(key).length === 1) {
        const keysym = `U${(key.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`;
        // Other capitals it would type as small letters.
        return keys.length === 1 && key !== key.toLowerCase() ? `shift+${keysym}` : keysym;
      }
      if (!/^\w+$/.test(key))
        throw new Error(`"${key}" is not a key. Use a name such as "Enter" or "Control+A".`);
      return key.replace(/^Arrow/, '');
    })
    .join('+');
}
