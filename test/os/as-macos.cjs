// Makes Retake take the paths that it takes on macOS. Its native libraries still load their binaries for Linux.
const Module = require('node:module');

const real = process.platform;
const claim = (value) => Object.defineProperty(process, 'platform', { value });
const load = Module._load;
Module._load = (name, ...rest) => {
  if (name !== 'koffi' && name !== '@lydell/node-pty') return load(name, ...rest);
  if (name === process.env.MISSING_LIBRARY) throw new Error(`Cannot find module '${name}'`);
  claim(real);
  try {
    return load(name, ...rest);
  } finally {
    claim('darwin');
  }
};
claim('darwin');
