/** Visible text as the content or an attribute of an HTML or XML element. XML has no way to spell U+FFFE or U+FFFF. */
export function escapeMarkup(text: string): string {
  return text
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\ufffe\uffff]/g, '\ufffd');
}
