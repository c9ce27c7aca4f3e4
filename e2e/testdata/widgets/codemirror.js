import { basicSetup, EditorView } from 'codemirror';

const view = new EditorView({ doc: 'old code', extensions: [basicSetup], parent: document.getElementById('app') });
window.state = () => view.state.doc.toString();
