import { basicSetup, EditorView } from 'codemirror';
import { app, start } from './start.js';

const height = EditorView.theme({ '&': { height: '300px' } });
const view = new EditorView({ doc: start, extensions: [basicSetup, height], parent: app });
window.state = () => view.state.doc.toString();
