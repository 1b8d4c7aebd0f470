import { createHash } from 'node:crypto';
import { escapeMarkup } from './markup';
import type { PageContent } from './model';

/** The bundles of page/. */
export interface Assets {
  script: string;
  style: string;
}

/** The player as one file, which may load nothing and run nothing but itself. Without `show`, an editor sends one. */
export function playerPage({ script, style }: Assets, show?: PageContent): string {
  const only = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${only(script)}`,
    `style-src ${only(style)}`,
    // These are the page's own bytes, and never an address.
    ...(!show || show.timeline?.flow ? ['img-src data:', 'media-src blob:'] : []),
    "base-uri 'none'",
    "form-action 'none'",
    // An editor's own script writes the page with plain strings.
    ...(show ? ["require-trusted-types-for 'script'"] : []),
  ];
  // With no "<" in it, nothing in the data can end its element.
  const data = show && JSON.stringify(show).replaceAll('<', '\\u003c');
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeMarkup(show?.timeline?.name ?? 'Retake')}</title>
<style>${style}</style>
</head>
<body>
<noscript>This recording needs JavaScript to play.</noscript>
${data ? `<script type="application/json" id="show">${data}</script>` : ''}
<script>${script}</script>
</body>
</html>
`;
}
