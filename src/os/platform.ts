/* What differs between systems. Only this folder asks which one this is. */

import path from 'node:path';
import { withUnixLineEnds } from '../base/line-ends';
import type { PlatformName } from '../model/platforms';

const isWindows = process.platform === 'win32';
const NAMES: Partial<Record<string, PlatformName>> = { linux: 'linux', darwin: 'macos', win32: 'windows' };

/** As "platforms" calls it. Undefined for any other system. */
export const PLATFORM_NAME = NAMES[process.platform];

/** In Node's words, for messages and for matching a tool's own names. */
export const PLATFORM = { os: process.platform, arch: process.arch };
/** Undefined where users have no numbers. */
export const USER_ID = process.getuid?.();

export const HAS_PROC_FOLDER = process.platform === 'linux';
export const HAS_PROCESS_GROUPS = !isWindows;
export const HAS_SIGNALS = !isWindows;
/** Lines end in CRLF, and "\" parts the names of a path. */
export const HAS_WINDOWS_SPELLINGS = isWindows;
export const GO_READS_CERTIFICATE_FILE = !isWindows && process.platform !== 'darwin';
/** With `stty`, and a limit on the length of a line. */
export const HAS_POSIX_TERMINAL = !isWindows;
export const RUNS_SHELL_SCRIPTS = !isWindows;
/** The system watches no whole tree, so a watcher can miss a new folder. */
export const WATCHES_FOLDER_BY_FOLDER = process.platform === 'linux';
export const CAN_REPLACE_OPEN_FILE = !isWindows;

/** What a person's terminal sends to end a program, other than by Ctrl-C. */
export const QUIT_SIGNALS = isWindows ? ['SIGBREAK'] : ['SIGQUIT', 'SIGHUP'];
export const EXECUTABLE_ENDING = isWindows ? '.exe' : '';

export const UTF8_LOCALE = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
/** Without these, programs do not start. */
export const SYSTEM_VARIABLES = isWindows
  ? [
      ...['SystemRoot', 'SystemDrive', 'ComSpec', 'PATHEXT', 'windir', 'OS', 'PROCESSOR_ARCHITECTURE'],
      ...['ProgramFiles', 'ProgramFiles(x86)', 'ProgramW6432', 'ProgramData', 'ALLUSERSPROFILE'],
      ...['CommonProgramFiles', 'CommonProgramFiles(x86)', 'CommonProgramW6432'],
    ]
  : [];

const [APP_DATA, LOCAL_APP_DATA] = ['AppData\\Roaming', 'AppData\\Local'];
/** The folders that programs expect in HOME, outermost first. */
export const FOLDERS_IN_HOME = isWindows ? ['AppData', APP_DATA, LOCAL_APP_DATA] : [];

/** Those that programs go by in place of HOME, TMPDIR and LANG. */
export function platformVariables(home: string, temp: string): NodeJS.ProcessEnv {
  if (!isWindows) return {};
  return {
    USERPROFILE: home,
    HOMEDRIVE: home.slice(0, 2),
    HOMEPATH: home.slice(2),
    APPDATA: path.join(home, APP_DATA),
    LOCALAPPDATA: path.join(home, LOCAL_APP_DATA),
    TEMP: temp,
    TMP: temp,
    PYTHONUTF8: '1',
  };
}

/** A copy of this process's variables. Windows has "Path", which a copy would tell from "PATH". */
export function ownVariables(): NodeJS.ProcessEnv {
  if (!isWindows) return { ...process.env };
  const others = Object.entries(process.env).filter(([name]) => name.toUpperCase() !== 'PATH');
  return { ...Object.fromEntries(others), PATH: process.env.PATH };
}

/** Text with this platform's own line ends as fixtures have them, which is LF. */
export const withStoredLineEnds = isWindows ? withUnixLineEnds : (text: string) => text;
