import { loadSystemLibrary } from '../native';

/** 0 where a call has failed. */
export type Handle = number;

/** The calls of kernel32.dll that jobs need. Most return 0 if they fail. */
interface Kernel {
  createJob(attributes: null, name: null): Handle;
  setJob(job: Handle, kind: number, from: Buffer, size: number): number;
  queryJob(job: Handle, kind: number, into: Buffer, size: number, written: null): number;
  assignToJob(job: Handle, process: Handle): number;
  terminateJob(job: Handle, exitCode: number): number;
  openProcess(access: number, inherits: number, pid: number): Handle;
  queryImageName(process: Handle, flags: number, into: Buffer, characters: Uint32Array): number;
  terminateProcess(process: Handle, exitCode: number): number;
  wait(handle: Handle, longestMs: number): number;
  close(handle: Handle): number;
}

const SIGNATURES: Record<keyof Kernel, string> = {
  createJob: 'intptr_t __stdcall CreateJobObjectW(void *, void *)',
  setJob: 'int __stdcall SetInformationJobObject(intptr_t, int, void *, uint32_t)',
  queryJob: 'int __stdcall QueryInformationJobObject(intptr_t, int, void *, uint32_t, void *)',
  assignToJob: 'int __stdcall AssignProcessToJobObject(intptr_t, intptr_t)',
  terminateJob: 'int __stdcall TerminateJobObject(intptr_t, uint32_t)',
  openProcess: 'intptr_t __stdcall OpenProcess(uint32_t, int, uint32_t)',
  queryImageName: 'int __stdcall QueryFullProcessImageNameW(intptr_t, uint32_t, void *, void *)',
  terminateProcess: 'int __stdcall TerminateProcess(intptr_t, uint32_t)',
  wait: 'uint32_t __stdcall WaitForSingleObject(intptr_t, uint32_t)',
  close: 'int __stdcall CloseHandle(intptr_t)',
};

let loaded: Kernel | undefined;

export function kernel(): Kernel {
  if (loaded) return loaded;
  const library = loadSystemLibrary('kernel32.dll');
  const calls = Object.entries(SIGNATURES).map(([name, signature]) => [name, library.func(signature)]);
  return (loaded = Object.fromEntries(calls) as Kernel);
}
