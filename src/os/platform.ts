/* What differs between systems. Only this folder asks which one this is. */

const isWindows = process.platform === 'win32';

/** In Node's words, for messages and for matching a tool's own names. */
export const PLATFORM = { os: process.platform, arch: process.arch };
/** Undefined where users have no numbers. */
export const USER_ID = process.getuid?.();

export const HAS_PROC_FOLDER = process.platform === 'linux';
export const HAS_PROCESS_GROUPS = !isWindows;
/** With `stty`, and a limit on the length of a line. */
export const HAS_POSIX_TERMINAL = !isWindows;
export const RUNS_SHELL_SCRIPTS = !isWindows;
/** The system watches no whole tree, so a watcher can miss a new folder. */
export const WATCHES_FOLDER_BY_FOLDER = process.platform === 'linux';
export const CAN_REPLACE_OPEN_FILE = !isWindows;

/** What a person's terminal sends to end a program, other than by Ctrl-C. */
export const QUIT_SIGNALS = isWindows ? ['SIGBREAK'] : ['SIGQUIT', 'SIGHUP'];
export const EXECUTABLE_ENDING = isWindows ? '.exe' : '';
export const [SYSTEM_PYTHON, VENV_PYTHON] = isWindows
  ? ['python', '.venv/Scripts/python.exe']
  : ['python3', '.venv/bin/python'];

export const UTF8_LOCALE = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
/** Without these, programs do not start. */
export const SYSTEM_VARIABLES = isWindows
  ? ['SystemRoot', 'SystemDrive', 'ComSpec', 'PATHEXT', 'windir']
  : [];

/** Those that programs go by beside HOME and TMPDIR. */
export function otherFolderVariables(home: string, temp: string): NodeJS.ProcessEnv {
  return isWindows ? { USERPROFILE: home, TEMP: temp, TMP: temp } : {};
}
