import threads from 'node:worker_threads';

/** For a `script` that every Node process requires first. A worker that is given an environment of its own would not run it, nor see its `variable`. */
export function passOnToWorkers(script: string, variable: string): void {
  const value = process.env[variable];
  const required = `--require ${JSON.stringify(script)}`;
  threads.Worker = new Proxy(threads.Worker, {
    construct(real, [file, options]: ConstructorParameters<typeof threads.Worker>, asked) {
      const own = typeof options?.env === 'object' && options.env;
      // Node runs a script once, however often it is required.
      const env = own && { [variable]: value, ...own, NODE_OPTIONS: `${required} ${own.NODE_OPTIONS ?? ''}` };
      return Reflect.construct(real, [file, env ? { ...options, env } : options], asked) as threads.Worker;
    },
  });
}
