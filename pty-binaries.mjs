// Puts every platform's PTY binary in dist/, and koffi's for Windows, for the .vsix. npm installs only this machine's.
import { execFileSync, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';

// koffi's for macOS would take the .vsix past its 5 MB. Without them a program there gets sockets for pipes.
const CACHE = 'node_modules/.cache/pty';
const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));

const binaries = Object.entries(packages)
  .filter(([folder]) => /^node_modules\/(?:@lydell\/node-pty-|@koromix\/koffi-win32-\w+64$)/.test(folder))
  .map(([folder, { version, integrity }]) => {
    const name = folder.replace('node_modules/', '');
    const archive = `${CACHE}/${name.slice(1).replace('/', '-')}-${version}.tgz`;
    return { folder, spec: `${name}@${version}`, archive, integrity };
  });

const isWhole = ({ archive, integrity }) =>
  existsSync(archive) &&
  `sha512-${createHash('sha512').update(readFileSync(archive)).digest('base64')}` === integrity;

const missing = binaries.filter((binary) => !isWhole(binary)).map(({ spec }) => spec);
mkdirSync(CACHE, { recursive: true });
if (missing.length > 0) execSync(`npm pack --silent --pack-destination ${CACHE} ${missing.join(' ')}`);

for (const binary of binaries) {
  if (!isWhole(binary))
    throw new Error(`${binary.spec} is not what package-lock.json says. Check the registry.`);
  const target = `dist/${binary.folder}`;
  mkdirSync(target, { recursive: true });
  execFileSync('tar', ['-xzf', binary.archive, '-C', target, '--strip-components=1', '--exclude=*.pdb']);
}
