import { useState } from 'react';
import type { Failure } from '../server/http/messages.ts';
import { failureOf, signIn, wasSessionLost } from './api.ts';
import { Problem } from './parts/problem.tsx';

export function SignIn() {
  const [failure, setFailure] = useState<Failure>();
  function submit(form: FormData): void {
    signIn(String(form.get('user')), String(form.get('password'))).catch((error) =>
      setFailure(failureOf(error)),
    );
  }
  return (
    <form
      className="sign-in card"
      onSubmit={(event) => {
        event.preventDefault();
        submit(new FormData(event.currentTarget));
      }}
    >
      <h1 className="brand">
        <img src="icon.svg" alt="" /> Shoal
      </h1>
      {wasSessionLost && <p>Your session has ended, and any open transaction was rolled back.</p>}
      <label>
        User
        <input name="user" autoComplete="username" autoCapitalize="off" required />
      </label>
      <label>
        Password
        <input name="password" type="password" autoComplete="current-password" />
      </label>
      <Problem failure={failure} />
      <button type="submit" className="primary">
        Sign in
      </button>
    </form>
  );
}
