import type { Message } from '../../model/message';
import type { Answerer } from '../answerer';
import { httpAnswerer } from '../http/answerer';
import { wsAnswerer } from '../ws/answerer';

export function answerer({ kind }: Message): Answerer {
  return kind === 'ws' ? wsAnswerer : httpAnswerer;
}
