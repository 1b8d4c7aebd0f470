import type { AgentSession } from '@mariozechner/pi-coding-agent';
import type { Report } from '../reports';
import { tell } from './tell';

/** Tells when Pi turns busy or idle. Its own `agent_end` does not say that: a retry or a compaction may follow. */
export class Activity {
  private session: AgentSession | undefined;
  private underWay = 0;
  private runs = 0;
  /** A run will go on after a compaction. */
  private resumes = false;
  private busy = false;
  private commands = '';

  follow(session: AgentSession): void {
    this.session = session;
    this.runs = 0;
    // The agent starts a run at once. The session passes its end on only after the extensions have handled that.
    session.agent.subscribe(({ type }) => {
      if (type !== 'agent_start') return;
      [this.runs, this.resumes] = [this.runs + 1, false];
      this.update();
    });
    session.subscribe(({ type, willRetry = false }) => {
      if (type === 'agent_end') this.runs--;
      if (type === 'compaction_end') this.resumes = willRetry;
      if (/^(agent|auto_retry|compaction)_/.test(type)) this.update();
    });
  }

  async during(work: () => Promise<void>): Promise<void> {
    this.underWay++;
    this.update();
    try {
      await work();
    } finally {
      this.underWay--;
      this.update();
    }
  }

  private isBusy(): boolean {
    const { underWay, runs, resumes, session } = this;
    return underWay > 0 || runs > 0 || resumes || Boolean(session?.isRetrying || session?.isCompacting);
  }

  private update(): void {
    if (!this.busy && this.isBusy()) {
      this.busy = true;
      tell({ type: 'retake_busy' } satisfies Report);
    }
    // What follows from an event has begun by then.
    setImmediate(() => {
      if (!this.busy || this.isBusy() || !this.session) return;
      this.busy = false;
      const commands = commandsOf(this.session);
      tell({ type: 'retake_idle', ...(commands.join() !== this.commands && { commands }) } satisfies Report);
      this.commands = commands.join();
    });
  }
}

function commandsOf({ extensionRunner, promptTemplates, resourceLoader }: AgentSession): string[] {
  return [
    ...extensionRunner.getRegisteredCommands().map(({ invocationName }) => invocationName),
    ...promptTemplates.map(({ name }) => name),
    ...resourceLoader.getSkills().skills.map(({ name }) => `skill:${name}`),
  ];
}
