#!/usr/bin/env node
import { load } from './load';

load(__dirname, 'cli', require);
