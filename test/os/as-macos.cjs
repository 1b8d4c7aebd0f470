// Preloaded, so that on Linux Retake takes the path of macOS: sockets, and no /proc.
Object.defineProperty(process, 'platform', { value: 'darwin' });
