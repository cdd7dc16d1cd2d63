;;; editor-test.el --- Drives Eglot, set up as docs/editors.md says  -*- lexical-binding: t -*-

;; With ptx-lsp on PATH:
;;   emacs --batch -L editors/emacs -l editors/emacs/test/editor-test.el -f ert-run-tests-batch-and-exit

(require 'ert)
(require 'ptx-mode)

(defconst ptx-test-kernel (expand-file-name "../../../testdata/editors/scale.ptx" (file-name-directory load-file-name)))

(defun ptx-test-wait (condition)
  (with-timeout (30 (ert-fail "gave up waiting"))
    (while (not (funcall condition))
      (accept-process-output nil 0.02))))

(defun ptx-test-keys (keys)
  (execute-kbd-macro (vconcat keys)))

(defun ptx-test-line ()
  (string-trim (thing-at-point 'line t)))

(defun ptx-test-after (text)
  (goto-char (point-min))
  (search-forward text))

(defmacro ptx-test-with-server (&rest body)
  "Run BODY in a buffer of the kernel that Eglot manages."
  `(let ((create-lockfiles nil)
         (auto-save-default nil)
         (eglot-confirm-server-initiated-edits nil)
         (eglot-sync-connect t))
     (switch-to-buffer (find-file-noselect ptx-test-kernel))
     (unwind-protect
         (progn (call-interactively #'eglot) ,@body)
       (eglot-shutdown-all)
       (set-buffer-modified-p nil)
       (kill-buffer))))

(ert-deftest ptx-completion-keeps-one-dot ()
  (ptx-test-with-server
   (pcase-dolist (`(,typed ,completed) '(("ld." "ld.")
                                         ("ld.gl" "ld.global")
                                         ("ld.shared::cl" "ld.shared::cluster")
                                         (".reg .pr" ".reg .pred")
                                         ("@!pa" "@!past")
                                         ("bra DO" "bra DONE")
                                         ("mov.u32 i, %lanei" "mov.u32 i, %laneid")))
     (ptx-test-after "%tid.x;")
     (ptx-test-keys (vconcat "\r" typed (kbd "C-M-i")))
     (should (equal (ptx-test-line) completed))
     (delete-region (line-end-position 0) (point)))))

(ert-deftest ptx-completions-have-documentation ()
  (ptx-test-with-server
   (ptx-test-after "ld.gl")
   (pcase-let* ((`(_ _ ,table . ,properties) (run-hook-with-args-until-success 'completion-at-point-functions))
                (documentation (funcall (plist-get properties :company-doc-buffer) (car (all-completions ".gl" table)))))
     (should (string-match-p "memory" (with-current-buffer documentation (buffer-string)))))))

(ert-deftest ptx-a-mistake-is-marked-and-fixed ()
  (ptx-test-with-server
   (ptx-test-after "ld.g")
   (ptx-test-keys "g")
   (eglot--signal-textDocument/didChange) ; Idle timers do not run in batch mode.
   (flymake-start)
   (ptx-test-wait (lambda () (flymake-diagnostics (point))))
   (ptx-test-keys (kbd "M-x eglot-code-actions RET RET"))
   (should (equal (ptx-test-line) "ld.global.f32 value, [slot];"))))

(ert-deftest ptx-definition-goes-to-the-label ()
  (ptx-test-with-server
   (ptx-test-after "bra DO")
   (ptx-test-keys (kbd "M-."))
   (should (equal (ptx-test-line) "DONE:"))))

(ert-deftest ptx-typed-text-is-indented-and-knows-comments ()
  (switch-to-buffer (generate-new-buffer "typed"))
  (ptx-mode)
  (ptx-test-keys ".entry k(\r.param .u64 p\r)\r{ // (\rL:\r/* { */ st.shared::cta.b32 [a], 0;\rret;\r}")
  (ptx-test-after "ret;")
  (ptx-test-keys (kbd "C-x C-;"))
  (should (equal (buffer-string) ".entry k(\n\t.param .u64 p\n)\n{ // (\nL:\n\t/* { */ st.shared::cta.b32 [a], 0;\n\t// ret;\n}")))
