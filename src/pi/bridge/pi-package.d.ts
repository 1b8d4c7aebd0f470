/** The part of Pi's package that the bridge uses. Pi gives its extensions the copy that is running. */
declare module '@mariozechner/pi-coding-agent' {
  export interface SessionEvent {
    type: string;
    willRetry?: boolean;
  }

  export interface Bindings {
    uiContext?: Record<string, unknown>;
    onError?: (error: { extensionPath: string; event: string; error: string }) => void;
  }

  export interface PromptOptions {
    source?: string;
    preflightResult?: (accepted: boolean) => void;
  }

  interface Command {
    invocationName: string;
    getArgumentCompletions?: (prefix: string) => unknown;
  }

  export class ExtensionRunner {
    emitToolCall: (this: ExtensionRunner, event: unknown) => Promise<unknown>;
    getShortcuts: (
      this: ExtensionRunner,
      keybindings: unknown,
    ) => Map<string, { extensionPath: string; handler: (context: unknown) => unknown }>;
    getRegisteredCommands(): Command[];
    getCommand(name: string): Command | undefined;
  }

  export class AgentSession {
    bindExtensions: (this: AgentSession, bindings: Bindings) => Promise<void>;
    prompt: (text: string, options?: PromptOptions) => Promise<void>;
    subscribe: (listener: (event: SessionEvent) => void) => () => void;
    readonly agent: { subscribe(listener: (event: SessionEvent) => void): void };
    readonly extensionRunner: ExtensionRunner;
    readonly promptTemplates: readonly { name: string }[];
    readonly resourceLoader: { getSkills(): { skills: { name: string }[] } };
    readonly isRetrying: boolean;
    readonly isCompacting: boolean;
  }

  export interface ExtensionAPI {
    events: { emit(channel: string, data: unknown): void };
  }
}
