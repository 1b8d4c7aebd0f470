import path from 'node:path';
import { findExecutable } from './executable';

/* The programs that flows need. Retake downloads none of them. Each `lack` is a sentence, and then the remedy. */

const BROWSER_VARIABLE = 'RETAKE_BROWSER';

const ON_PATH = ['google-chrome-stable', 'google-chrome', 'microsoft-edge', 'chromium', 'chromium-browser'];
const ON_MACOS = ['Google Chrome', 'Microsoft Edge', 'Chromium'];
const ON_WINDOWS = ['Google\\Chrome\\Application\\chrome', 'Microsoft\\Edge\\Application\\msedge'];

const INSTALL_BROWSER: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install --cask google-chrome',
  win32: 'winget install Google.Chrome',
};

export function findBrowser(env = process.env): { executable: string } | { lack: string } {
  const chosen = env[BROWSER_VARIABLE];
  const names = chosen ? [chosen] : [...installedBrowsers(env), ...ON_PATH];
  const [executable] = names.flatMap((name) => findExecutable(name, process.cwd(), env) ?? []);
  if (executable) return { executable };
  const install = INSTALL_BROWSER[process.platform] ?? 'apt install chromium';
  return {
    lack: chosen
      ? `${BROWSER_VARIABLE} names "${chosen}", which is no program. Correct it, or unset it.`
      : `no Chrome, Edge or Chromium is installed. Install one, such as with "${install}", or name it in ${BROWSER_VARIABLE}.`,
  };
}

function installedBrowsers(env: NodeJS.ProcessEnv): string[] {
  if (process.platform === 'darwin')
    return ON_MACOS.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  if (process.platform !== 'win32') return [];
  const folders = [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].flatMap(
    (each) => each ?? [],
  );
  return ON_WINDOWS.flatMap((program) => folders.map((folder) => path.join(folder, program)));
}

export interface DesktopPrograms {
  xvfb: string;
  xdotool: string;
}

export function findDesktopPrograms(
  env = process.env,
  platform = process.platform,
): DesktopPrograms | { lack: string } {
  if (platform !== 'linux')
    return { lack: 'a desktop flow runs on an X display of its own, which needs Linux. Run it there.' };
  const [xvfb, xdotool] = ['Xvfb', 'xdotool'].map((name) => findExecutable(name, process.cwd(), env));
  if (xvfb && xdotool) return { xvfb, xdotool };
  const missing = [xvfb ? [] : 'Xvfb', xdotool ? [] : 'xdotool'].flat();
  return {
    lack: `a desktop flow needs ${missing.join(' and ')}. Install that, such as with "apt install ${missing.join(' ').toLowerCase()}".`,
  };
}
