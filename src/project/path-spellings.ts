/** On Windows an editor spells the drive in lower case, and programs print it in either, with either slash. */
export function spellingsOfPath(folder: string): [string, ...string[]] {
  const drive = /^[a-z]:(?=\\)/i.exec(folder)?.[0];
  if (drive === undefined) return [folder];
  const drives = [drive.toLowerCase(), drive.toUpperCase()].map((each) => each + folder.slice(2));
  return [folder, ...drives, ...drives.map((each) => each.replaceAll('\\', '/'))];
}
