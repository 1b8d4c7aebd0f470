/** A shorter value would be found all over ordinary output. */
export const SHORTEST_SECRET = 4;
/** A shorter value that nobody listed may be an ordinary word, so it is sought only next to its name. */
export const SHORTEST_SOUGHT = 8;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** A secret as it is, then as programs print it: trimmed, or escaped as the usual JSON, URL and HTML encoders do. */
export function spellingsOf(secret: string, format: number): string[] {
  const hex = (character: string) => character.charCodeAt(0).toString(16);
  const unicodeEscape = (character: string) => `\\u${hex(character).padStart(4, '0')}`;
  const entity = (character: string) => ENTITIES[character] ?? character;
  const values = secret.trim().length >= SHORTEST_SECRET ? [secret, secret.trim()] : [secret];
  const spellings = values.flatMap((value) => {
    const json = JSON.stringify(value).slice(1, -1);
    const url = encodeURIComponent(value.toWellFormed());
    const strictUrl = url.replace(/[!'()*]/g, (character) => `%${hex(character).toUpperCase()}`);
    const form = strictUrl.replaceAll('%20', '+');
    // A format 1 fixture may hold these as they are.
    const newer = [
      json.replaceAll('/', '\\/'),
      json.replace(/[+<>&']/g, (character) => `\\u00${hex(character).toUpperCase()}`),
      value.replace(/[&<>]/g, entity),
      value.replace(/[&<>"]/g, entity),
    ];
    return [
      value,
      json,
      json.replace(/[<>&]/g, unicodeEscape),
      json.replace(/[^ -~]/g, unicodeEscape),
      url,
      strictUrl,
      strictUrl.replaceAll('%2F', '/'),
      form,
      form.replace(/%../g, (escape) => escape.toLowerCase()),
      ...(format > 1 ? newer : []),
    ];
  });
  return [...new Set(spellings)];
}
