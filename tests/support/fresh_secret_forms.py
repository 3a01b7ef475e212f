"""Forms that the rules were not tuned on, for the figures in docs/privacy.md. Do not tune on them."""

from tests.support.secret_forms import lines_of

FORMS = lines_of(r"""
export MAILGUN_API_KEY=§
RABBITMQ_DEFAULT_PASS=§ docker compose up
$env:SQL_PASSWORD = "§"
flyctl secrets set SESSION_SECRET=§
heroku config:set ADMIN_TOKEN=§
kubectl create secret generic db --from-literal=password=§
helm install db chart --set auth.rootPassword=§
ngrok config add-authtoken §
wget --http-password=§ https://files.example/a
influx setup --username bob --password § --force
mysqladmin -u root password §
nmcli dev wifi connect home password §
gpg --batch --passphrase § -d a.gpg
unrar x -p§ a.rar
mongodb+srv://bob:§@cluster.example/app
jdbc:sqlserver://db;user=sa;password=§;encrypt=true
smtps://bob:§@mail.example:465
sasl.password=§
bindpw §
wpa_passphrase=§
auth_pass §
smtp:⏎  auth_password: §
registry_token: '§'
[client]⏎password = §
{"clientSecret":"§","tenant":"a"}
{"refresh_token": "§"}
<keyPassword>§</keyPassword>
<property name="db.password" value="§"/>
storePassword "§"
val apiToken = "§"
static let clientSecret = "§"
:password => "§",
$config['smtp_pass'] = '§';
cfg.Password = "§"
Redis(host="db", password="§")
new Stripe("§")
ftp.login("bob", "§")
cy.get("#password").type("§")
ALTER LOGIN sa WITH PASSWORD = '§';
SET PASSWORD FOR bob = '§';
https://api.example/data?access_token=§&page=2
X-Auth-Token: §
PRIVATE-TOKEN: §
the wifi password should be §
try again with this token: §
my pin and password are 1 and §
root pw is §
das Kennwort lautet §
a senha do banco é §
パスワードは § です
""")
LOOK_ALIKES = lines_of(r"""
Ask the user for a password first
The token budget is 200k
secrets are injected by GitHub Actions
Never log the API key, even in debug2 mode
The key point is that S3Client retries
password rotation happens in Q3-2026
Credentials come from AWSCredentialsProviderChain
error TS2339: Property 'token' does not exist on type 'Session2'
Falsches Passwort für Benutzer
密钥已过期
TOKEN=$1
PGPASSWORD="$DB_PASSWORD" psql
API_KEY=REPLACE_ME
SECRET_KEY_FILE=/run/secrets/key
password: <%= ENV["DB_PASSWORD"] %>
tokenExpiry: 3600
persist-credentials: false
key: v1-deps-{{ checksum "go.sum" }}
password = models.CharField(max_length=128)
token = token.strip()
const { password } = req.body
apiKey: config.apiKey,
secret: Buffer | string
password: &str
def login(password: bytes) -> Token:
expect(token).toBe(undefined)
sort(key=len)
password_hash TEXT NOT NULL
<TextField type="password" id="pw2" />
--password-file pw2.txt
""")
