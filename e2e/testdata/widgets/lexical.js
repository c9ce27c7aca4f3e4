import { registerRichText } from '@lexical/rich-text';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from 'lexical';

const root = document.getElementById('app');
root.contentEditable = 'true';
const editor = createEditor({ onError: reportError });
editor.setRootElement(root);
registerRichText(editor);
editor.update(() => {
  const words = ['The ', 'van', ' left. It rained. We got home.'].map((text) => $createTextNode(text));
  words[1].setFormat('bold');
  $getRoot().append($createParagraphNode().append(...words));
});
const marked = (node) => (node.hasFormat?.('bold') ? `*${node.getTextContent()}*` : node.getTextContent());
const lineOf = (block) => block.getChildren().map(marked).join('');
window.state = () => editor.read(() => $getRoot().getChildren().map(lineOf).join('\n'));
