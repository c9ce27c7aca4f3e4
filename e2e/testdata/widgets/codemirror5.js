import CodeMirror from 'codemirror5';
import 'codemirror5/lib/codemirror.css';
import 'codemirror5/addon/edit/closebrackets.js';
import 'codemirror5/mode/javascript/javascript.js';
import { app, start } from './start.js';

const editor = CodeMirror(app, { value: start, mode: 'javascript', lineNumbers: true, autoCloseBrackets: true });
window.state = () => editor.getValue();
