/** Holds what the engine sends to a job until something is there to take it. */
export class Inbox<Message> {
  private readonly early: Message[] = [];
  private listener: ((message: Message) => void) | undefined;

  put(message: Message): void {
    if (this.listener) this.listener(message);
    else this.early.push(message);
  }

  listen(listener: (message: Message) => void): void {
    this.listener = listener;
    for (const message of this.early.splice(0)) listener(message);
  }
}
