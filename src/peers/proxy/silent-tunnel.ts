/** A CONNECT with this header gets no answer. Its sender goes on at once, as if it had reached the server. */
export const SILENT = 'retake-silent';

export function silentConnect(host: string, port: number): string {
  return `CONNECT ${host.includes(':') ? `[${host}]` : host}:${port} HTTP/1.1\r\n${SILENT}: 1\r\n\r\n`;
}
