/** Where the headers that a client may follow by itself hold an address. */
const REFERENCES: [name: RegExp, value: RegExp][] = [
  [/location$|^azure-asyncoperation$/, /^.+/gs],
  [/^link$/, /(?<=<)[^>]+/g],
  [/^refresh$/, /(?<=^[\d.\s]*[;,\s]\s*(?:url\s*=\s*)?['"]?)(?!url\s*=)[^\s'";,][^'"]*/gi],
  [/^www-authenticate$/, /(?<=realm=")https?:[^"]+/gi],
];

/** Passes each address in one such header through `change`. One with a host has two plain slashes before that. */
export function mapReferences(name: string, value: string, change: (reference: string) => string): string {
  const pattern = REFERENCES.find(([names]) => names.test(name))?.[1];
  // Clients forgive too few slashes, too many, and backslashes.
  const lead = /^\s*(?:((?:https?|wss?|ftps?):)[/\\]*|[/\\]{2,})/i;
  return pattern ? value.replace(pattern, (reference) => change(reference.replace(lead, '$1//'))) : value;
}
