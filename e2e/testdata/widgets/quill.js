import 'quill/dist/quill.core.css';
import Quill from 'quill';

const quill = new Quill('#app');
quill.setText('old words');
window.state = () => quill.getText().trimEnd();
