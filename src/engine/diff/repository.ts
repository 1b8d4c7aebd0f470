import path from 'node:path';
import { excerpt } from '../../base/display';
import { errorCode, realPathOf } from '../../os/disk';
import { gitWithInput } from '../../project/ignored';

/*
 * Only commands that read git's own store. One that looks at the work tree, as "git diff" does, would run the filters
 * and hooks that the repository's config names.
 */

export interface TreeEntry {
  id: string;
  isLink: boolean;
}

/** A git work tree. Its methods throw errors that are fit to be shown. */
export class Repository {
  private constructor(readonly root: string) {}

  static around(cwd: string): Repository {
    const { stdout, stderr, status } = git(cwd, ['rev-parse', '--show-toplevel']);
    if (status !== 0)
      throw new Error(
        `this folder is in no git work tree that git can read (${said(stderr)}). Run it in a checkout.`,
      );
    return new Repository(realPathOf(stdout.toString().replace(/\r?\n$/, '')));
  }

  /** Undefined if it names none. "main..." is where HEAD left main. */
  commitOf(revision: string): string | undefined {
    const [, other] = /^(.+)\.\.\.(?:HEAD)?$/s.exec(revision) ?? [];
    if (other !== undefined) {
      const commit = this.commitOf(other);
      return commit && this.line('merge-base', commit, 'HEAD');
    }
    // In two steps, since ":/words" would take the suffix for more words.
    const object = revision.startsWith('-')
      ? undefined
      : this.line('rev-parse', '--verify', '--quiet', revision);
    return object && /^\w+$/.test(object)
      ? this.line('rev-parse', '--verify', '--quiet', `${object}^{commit}`)
      : undefined;
  }

  /** By absolute path. Submodules are left out. */
  filesAt(commit: string): Map<string, TreeEntry> {
    const files = new Map<string, TreeEntry>();
    for (const entry of this.read(['ls-tree', '-r', '-z', commit]).toString().split('\0')) {
      const [, mode, id = '', name = ''] = /^(\d+) blob (\w+)\t(.+)$/s.exec(entry) ?? [];
      if (mode) files.set(path.join(this.root, name), { id, isLink: mode === '120000' });
    }
    return files;
  }

  /** The files that a sparse checkout leaves out of the work tree. */
  filesLeftOut(): Set<string> {
    const entries = this.read(['ls-files', '-z', '-t']).toString().split('\0');
    return new Set(
      entries.flatMap((entry) => (entry.startsWith('S ') ? path.join(this.root, entry.slice(2)) : [])),
    );
  }

  blobs(ids: readonly string[]): Map<string, Buffer> {
    const blobs = new Map<string, Buffer>();
    if (ids.length === 0) return blobs;
    const output = this.read(['cat-file', '--batch'], ids.map((id) => `${id}\n`).join(''));
    let at = 0;
    for (const id of ids) {
      const start = output.indexOf('\n', at) + 1;
      const [, kind, size] = output.toString('latin1', at, start - 1).split(' ');
      if (kind !== 'blob') throw new Error(`git lacks the object ${id}. Fetch the revision in full.`);
      blobs.set(id, output.subarray(start, start + Number(size)));
      at = start + Number(size) + 1;
    }
    return blobs;
  }

  private line(...args: string[]): string | undefined {
    const { stdout, status } = git(this.root, args);
    return status === 0 ? stdout.toString().trim() : undefined;
  }

  private read(args: [string, ...string[]], input?: string): Buffer {
    const { stdout, stderr, status } = git(this.root, args, input);
    if (status !== 0) throw new Error(`"git ${args[0]}" failed: ${said(stderr)}. Check the repository.`);
    return stdout;
  }
}

function git(cwd: string, args: readonly string[], input?: string) {
  const call = gitWithInput(cwd, args, input);
  if (errorCode(call.error) === 'ENOENT') throw new Error('git is not on PATH. Install it.');
  if (call.error && call.status === null) throw call.error;
  return call;
}

function said(stderr: Buffer): string {
  return excerpt(
    stderr
      .toString()
      .split('\n')[0]
      ?.replace(/^fatal: /, '') ?? '',
    300,
  );
}
