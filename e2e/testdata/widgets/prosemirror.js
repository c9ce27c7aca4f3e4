import { exampleSetup } from 'prosemirror-example-setup';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';
import 'prosemirror-view/style/prosemirror.css';

const words = [schema.text('The '), schema.text('van', [schema.mark('strong')]), schema.text(' left. It rained. We got home.')];
const doc = schema.node('doc', null, [schema.node('paragraph', null, words)]);
const state = EditorState.create({ doc, plugins: exampleSetup({ schema, menuBar: false }) });
const view = new EditorView(document.getElementById('app'), { state });
const marked = (text) => (text.marks.length > 0 ? `*${text.text}*` : text.text);
window.state = () => view.state.doc.children.map((block) => block.children.map(marked).join('')).join('\n');
