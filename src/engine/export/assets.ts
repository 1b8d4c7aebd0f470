import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Assets } from '../../player/html';

/** `__dirname` is the folder of the bundle that this ends up in. */
export function readPlayerAssets(): Assets {
  const read = (name: string) => readFileSync(path.join(__dirname, 'lib', name), 'utf8');
  return { script: read('player.js'), style: read('player.css') };
}
