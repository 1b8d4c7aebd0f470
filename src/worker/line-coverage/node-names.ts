/** Where a Node process keeps the code of a script, by the ids that V8's own file has. */
export function savedCodeName(pid: number | string, thread: number | string, script: string): string {
  return `${pid}-${thread}-${script}.code`;
}
