import ace from 'ace-builds';
import 'ace-builds/src-noconflict/mode-javascript.js';
import { app, start } from './start.js';

app.style.height = '300px';
const editor = ace.edit(app, { value: start, mode: 'ace/mode/javascript', useWorker: false });
window.state = () => editor.getValue();
