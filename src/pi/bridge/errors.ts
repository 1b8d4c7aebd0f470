import { ExtensionRunner } from '@mariozechner/pi-coding-agent';
import { messageOf, tellError } from './tell';

/** Pi has no `extension_error` for the handlers of tool calls and of shortcuts. This adds it, and Pi still gets the error. */
export function reportUntoldErrors(): void {
  const { prototype } = ExtensionRunner;
  const { emitToolCall, getShortcuts } = prototype;
  prototype.emitToolCall = function (event) {
    return reporting({ event: 'tool_call' }, () => emitToolCall.call(this, event));
  };
  prototype.getShortcuts = function (keybindings) {
    const shortcuts = getShortcuts.call(this, keybindings);
    for (const [key, shortcut] of shortcuts) {
      const place = { event: key, extensionPath: shortcut.extensionPath };
      shortcuts.set(key, {
        ...shortcut,
        handler: (context) => reporting(place, () => shortcut.handler(context)),
      });
    }
    return shortcuts;
  };
}

async function reporting(place: { event: string; extensionPath?: string }, handle: () => unknown) {
  try {
    return await handle();
  } catch (error) {
    tellError({ ...place, error: messageOf(error) });
    throw error;
  }
}
