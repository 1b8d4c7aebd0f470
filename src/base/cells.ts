/** A character with its combining marks, and the columns that it takes. */
export interface Cell {
  text: string;
  width: number;
}

const ASCII = /^[ -~]*$/;
const CHARACTER = /[^][\p{Mn}\p{Me}\u200d]{0,30}/gu;
const WIDE =
  /^(?![\u{1f1e6}-\u{1f1ff}])[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;

export function cellsOf(text: string): Cell[] {
  return (text.match(CHARACTER) ?? []).map((each) => ({ text: each, width: WIDE.test(each) ? 2 : 1 }));
}

export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : cellsOf(text).reduce((sum, { width }) => sum + width, 0);
}
