import type { Placeholders } from '../../project/placeholders';
import { Echo as RedactorEcho } from '../../secrets/echo';

export class Echo extends RedactorEcho {
  constructor({ redactor }: Placeholders, show: (text: string) => void) {
    super(redactor, show);
  }
}
