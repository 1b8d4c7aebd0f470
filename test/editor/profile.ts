import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Scope } from './scope';

export type Settings = Readonly<Record<string, unknown>>;

/** Keeps an editor away from the user's own settings and extensions. */
export interface Profile {
  userData: string;
  extensions: string;
}

const quietSettings: Settings = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  // On by default in a browser, where it would hide whether an edit was saved.
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  // Playwright cannot click the desktop's native dialogs and menus.
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

export function createProfile(scope: Scope, settings: Settings = {}): Profile {
  const root = scope.temporaryFolder('retake-editor-');
  const profile = { userData: path.join(root, 'data'), extensions: path.join(root, 'extensions') };
  mkdirSync(profile.extensions);
  mkdirSync(path.join(profile.userData, 'User'), { recursive: true });
  writeJson(path.join(profile.userData, 'User/settings.json'), { ...quietSettings, ...settings });
  return profile;
}

export function profileFlags({ userData, extensions }: Profile): string[] {
  return [`--user-data-dir=${userData}`, `--extensions-dir=${extensions}`];
}

/** Returns what to open: the only folder, or a workspace file that lists them all. */
export function createWorkspace(scope: Scope, folders: readonly string[]): string {
  const [first, ...others] = folders.map(existingFolder);
  if (first === undefined) throw new Error('No workspace folder was given. Pass at least one.');
  if (others.length === 0) return first;
  const file = path.join(scope.temporaryFolder('retake-workspace-'), 'test.code-workspace');
  writeJson(file, { folders: [first, ...others].map((folder) => ({ path: folder })) });
  return file;
}

// An editor opens a missing folder without complaint, and the tests then fail far from the cause.
function existingFolder(folder: string): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return path.resolve(folder);
  throw new Error(`${folder} is not a folder. Create it before opening the editor.`);
}

function writeJson(file: string, value: unknown): void {
  writeFileSync(file, JSON.stringify(value, null, 2));
}
