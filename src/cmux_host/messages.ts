/** The messages that follow the user's language. The Japanese is our own, so no client can come to rely on it. */

/** The default comes first. */
export const LANGUAGES = ["en", "ja"] as const;
export type Language = typeof LANGUAGES[number];

const JAPANESE = {
  "Timed out waiting for the browser document to become ready": "ページの準備が時間内に整いませんでした",
  "The browser page was not responding and has been reloaded. Retry the command.":
    "ページから応答がないため、読み込み直しました。もう一度コマンドを送ってください。",
  "Browser operation failed": "ブラウザを操作できませんでした",
  "No pending dialog": "応答を待っているダイアログはありません",
  "The result has a cycle": "結果に循環参照が含まれています",
  "Viewport width and height must be integers from 1 to 4096": "表示領域の幅と高さは 1 から 4096 の整数にしてください",
  "Give files as up to 128 absolute paths of readable files, 32 MiB in all":
    "読み取れるファイルの絶対パスを 128 個まで、合計 32 MiB 以内で指定してください",
  "Timed out reading the files": "ファイルを時間内に読み取れませんでした",
  "Give either all or a filter, to say which cookies to clear":
    "消去する Cookie を、all か絞り込み条件のどちらか一方で指定してください",
  "A cookie filter is empty or invalid": "Cookie の絞り込み条件が空か、正しくありません",
  "The download failed": "ダウンロードできませんでした",
  "Can't open this page": "このページは表示できません",
  "Missing code": "code を指定してください",
  "Missing session": "session を指定してください",
  "Too many REPL sessions are open": "開いている REPL セッションが多すぎます",
  "The REPL cannot work in the root or the home folder": "REPL はルートやホームフォルダでは作業できません",
  "A REPL session is driving this surface": "このサーフェスは REPL セッションが操作しています",
};

export type Say = (english: keyof typeof JAPANESE) => string;

export function speaker(language: Language): Say {
  return (english) => language === "ja" ? JAPANESE[english] : english;
}
