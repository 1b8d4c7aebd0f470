// Writes dist/README.md, the extension's page. An editor loads its links and pictures only from the web, so vsce points
// them at the project's repository. Until package.json names one, they would be dead, and are left out.
import { readFileSync, writeFileSync } from 'node:fs';

const { repository, vsce } = JSON.parse(readFileSync('package.json', 'utf8'));
const readme = readFileSync('README.md', 'utf8');

const RELATIVE = String.raw`\[([^\][]*)\]\((?!\w+:|#)[^)]+\)`;
const WALKTHROUGH = 'For pictures, run **Welcome: Open Walkthrough** and choose **Get Started with Retake**.';

let pictures = 0;
const withoutDeadLinks = readme
  .replace(new RegExp(`!${RELATIVE}`, 'g'), () => (pictures++ === 0 ? WALKTHROUGH : ''))
  .replace(new RegExp(RELATIVE, 'g'), '$1');

writeFileSync('dist/README.md', (repository ?? vsce.baseContentUrl) ? readme : withoutDeadLinks);
