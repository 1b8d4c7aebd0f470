// Mocha gives a worker one second to exit and then sends SIGTERM, which would leave temporary folders behind.
process.prependOnceListener('exit', () => process.on('SIGTERM', () => undefined));
