const app = document.getElementById('app');
app.innerHTML = '<p>The <strong>van</strong> left. It rained. We got home.</p>';
const script = Object.assign(document.createElement('script'), { src: '/npm/tinymce/tinymce.min.js' });
script.onload = () => tinymce.init({ target: app, license_key: 'gpl', menubar: false, toolbar: false, promotion: false });
document.head.append(script);
window.state = () =>
  tinymce.activeEditor
    .getContent()
    .replace(/<\/?strong>/g, '*')
    .replace(/<\/?p>/g, '')
    .replaceAll('<br>', '\n')
    .replaceAll('&nbsp;', ' ');
