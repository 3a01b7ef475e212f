"""Places where a secret is found, and text that only looks like one. `§` stands for the secret."""

import random
import string


def made_up(seed, length=18, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length - 1)) + "7"


def lines_of(text):
    return [each.replace("⏎", "\n") for each in text.strip().splitlines()]


FORMS = lines_of(r"""
security unlock-keychain -p § build.keychain
my $password = q{§};
Fernet(b"§")
createHmac("sha256", "§")
DATABASE_URL=postgres://app:Zk3/§@db.example/app
amqp://me@corp.example:p@§@queue:5672
root:§@tcp(db:3306)/shop
DB_PASSWORD='$§'
DB_PASSWORD=Xy9(§
DB_PW=§
PGPASSWORD=§ psql -h db
export SMTP_PASS="§"
set -x API_TOKEN §
setx OPENAI_API_KEY "§"
$env:API_KEY = "§"
ConvertTo-SecureString "§" -AsPlainText
ENV JWT_SECRET §
docker run -e MYSQL_ROOT_PASSWORD=§ mysql
PASSWORD=${PASSWORD:-§}
STRIPE_KEY=§
GITHUB_PAT=§
API_KEY_PROD=§
SECRET_KEY_BASE=§
java -Dspring.datasource.password=§ -jar a.jar
password: `§`
password: |⏎  §
token: >-⏎    first1line⏎    §⏎next: 1
password:⏎  §
- name: DB_PASSWORD⏎  value: §
- name: API_TOKEN⏎  value: "§"
client-key-data: §
{"name": "DB_PASSWORD", "value": "§"}
{"Key":"apiKey","Value":"§"}
{"clientSecret":"§"}
{\"password\": \"§\"}
{"file": "db:\n  password: |\n    §\n"}
{"auths": {"r": {"auth": "§"}}}
auth: { user: 'bob', pass: '§' }
<password>§</password>
<db:Password type="plain">§</db:Password>
<secret><![CDATA[§]]></secret>
<add key="ApiKey" value="§"/>
<property name="password">§</property>
<key>APIToken</key>⏎<string>§</string>
<name>fs.s3a.secret.key</name><value>§</value>
Server=db;User Id=sa;Password=§;Encrypt=true
DRIVER=x;UID=sa;PWD=§;
AccountName=a;AccountKey=§==;EndpointSuffix=b
os.environ['API_KEY'] = '§'
api_key: str = "§"
const TOKEN: &str = "§";
var password string = "§"
secret := []byte("§")
char password[] = "§";
'password' => '§',
define('DB_PASSWORD', '§');
os.getenv("SECRET_KEY", "§")
const key = process.env.API_KEY || "§"
conn.setPassword("§");
connect(host="db", passwd="§")
requests.get(url, auth=("bob", "§"))
smtp.login("bob@example.com", "§")
if password == "§":
#define WIFI_PASSWORD "§"
token <- "§"
SECRET = b'§'
CREATE USER app WITH PASSWORD '§';
create user app identified by '§';
ALTER LOGIN sa WITH PASSWORD = N'§';
INSERT INTO users (name, password) VALUES ('a', 'b'), ('bob', '§');
mongosh -u admin -p §
mysql -h db \⏎  -p§ shop
sqlcmd -S db -U sa -P '§'
redis-cli -h cache -a § ping
sshpass -p § ssh host
unzip -P § a.zip
ldapsearch -D cn=admin -w §
openssl enc -aes-256-cbc -pass pass:§
keytool -list -storepass §
htpasswd -bc .htpasswd bob §
smbclient //nas/a -U bob%§
echo § | docker login -u bob --password-stdin
echo "§" | sudo -S true
gh auth login --with-token <<< §
gh secret set DEPLOY_TOKEN --body §
kubectl create secret generic a --from-literal=password=§
aws configure set aws_secret_access_key §
tool --api-key § run
curl -u bob:§ host
curl -H "X-Api-Key: §" host
Authorization: Token §
Cookie: sid=§; theme=dark
//registry.example/:_authToken=§
machine host login bob password §
requirepass §
db:5432:shop:app:§
https://example.com/cb?access_token=§&state=1
https://discord.com/api/webhooks/123456789012345678/§§
log in with a@example.com and password §
The password for the staging database is §.
I changed the password to "§"
Here is my API key:⏎⏎§
use § as the password
**Password:** §
| password | § |
密码：§
数据库密码是§，不要提交
パスワードは§です
비밀번호는 § 입니다
Das Passwort lautet §
la contraseña es §
le mot de passe est §
a senha do banco é §
Пароль: §
export DATADOG_APP_KEY=§
MAIL_PASSWORD = §
fly secrets set ENCRYPTION_KEY="§"
mongodb+srv://app:§@cluster0.example.net/?w=majority
docker build --build-arg NPM_TOKEN=§ .
influx setup --username bob --password § --force
gpg --batch --passphrase § -d a.gpg
kubectl config set-credentials bob --token=§
ngrok config add-authtoken §
http -a bob:§ example.com
xfreerdp /u:bob /p:§ /v:host
echo "bob:§" | chpasswd
snmpwalk -v3 -u bob -A § host
pip install --index-url https://bob:§@pkg.example/simple a
sasl.jaas.config=Plain required username="a" password="§";
wpa_passphrase=§
bind_pw: '§'
[default]⏎aws_session_token = §
smtp:⏎  auth_password: §  # rotate
secrets:⏎  github: §
- key: SENTRY_AUTH_TOKEN⏎  sync: false⏎  value: §
{"user":"bob","passwd":"§"}
{"type":"bearer","credential":"§"}
{"headers": {"x-functions-key": "§"}}
<server><id>a</id><passphrase>§</passphrase></server>
<string name="maps_api_key">§</string>
<input type="password" value="§">
readonly string _clientSecret = "§";
static let accessToken = "§"
cfg.Password = "§"
Password: aws.String("§"),
jwt.sign(payload, "§")
app.config["SECRET_KEY"] = "§"
ENV['API_TOKEN'] ||= '§'
builder.password("§").build()
await page.fill('#password', '§')
local api_key = "§"
CREATE LOGIN app WITH PASSWORD='§', CHECK_POLICY=OFF
GRANT ALL ON a.* TO 'b'@'%' IDENTIFIED BY '§';
CREATE STAGE s CREDENTIALS=(AWS_SECRET_KEY='§')
https://api.example.com/v1?apikey=§
X-Vault-Token: §
ok the new root password should be § I think
user: bob, pass: §
Try again with this token §
sign in as admin with §
wifi password - §
The client secret (prod) is `§`.
mi contraseña nueva es §
Le jeton est §
minha senha: §
Lösenordet är §
管理员密码为§
토큰: §
export CLOUDFLARE_API_TOKEN='§'
REDIS_URL=rediss://default:§@cache.example:6380
heroku config:set SESSION_SECRET=§
helm install db chart --set auth.rootPassword=§
terraform apply -var="db_password=§"
ansible_become_pass: §
az login --service-principal -u app -p § --tenant t
npm config set //r.example/:_authToken §
git clone https://oauth2:§@git.example/a.git
wget --http-password=§ https://example.com
lftp -u bob,§ ftp.example.com
sqlplus scott/§@orcl
net use Z: \\files\a /user:bob §
nmcli dev wifi connect Home password §
vault kv put secret/app api_key=§
twine upload -u __token__ -p §
psql "host=db user=app password=§ sslmode=require"
jdbc:mysql://db/shop?user=app&password=§
[client]⏎user = app⏎password = §
signing.keyPassword=§
storePassword "§"
stringData:⏎  admin-password: "§"
environment:⏎  - RABBITMQ_DEFAULT_PASS=§
variable "db_password" {⏎  default = "§"⏎}
{ "refresh_token" : "§", "expires_in": 3600 }
{'consumer_secret': '§'}
[{"ParameterKey":"DBPassword","ParameterValue":"§"}]
<Resource name="jdbc/a" username="app" password="§"/>
<wsse:Password Type="Text">§</wsse:Password>
<entry key="mail.password">§</entry>
private static final String API_SECRET = "§";
let apiKey: String = "§"
val token = "§"
$db_pass = '§';
client = OpenAI(api_key="§")
headers.set("X-Auth-Token", "§")
DriverManager.getConnection(url, "app", "§")
config :app, secret_key_base: "§"
(def api-token "§")
UPDATE users SET password = '§' WHERE id = 1;
ALTER ROLE app ENCRYPTED PASSWORD '§';
SET PASSWORD FOR 'app'@'%' = '§';
curl -d 'username=bob&password=§' host
PRIVATE-TOKEN: §
Proxy-Authorization: Basic §==
the admin password is now §, please update it
my token: §
you can use this key for testing: §
login is bob / §
creds are bob:§
pw is §
Your temporary password is "§"
Mein Kennwort ist §
het wachtwoord is §
la password è §
пароль от базы §
我的密钥是 §
APIキー: §
hasło to §
""")
FORMS += [f"use {each}§§ here" for each in ("GOCSPX-", "shpat_", "dckr_pat_", "hvs.", "xai-")]

LOOK_ALIKES = lines_of(r"""
Always use --api-key instead of the env var
Always hash the password: bcrypt with cost 12
Pass --token when you deploy
The --password option is deprecated
the password is required here
The token is expired, so log in again
the password is argon2id hashed
The secret is base64 encoded
The key is SHA-256 of the body
Password: required
Enter password:
password authentication failed for user "app"
token: invalid or expired
The secret to good tests is isolation
Reset the password via OAuth2
first pass: rename everything
12 passed, 0 failed
--- PASS: TestLogin2 (0.00s)
PASS src/auth2.test.ts
author: bob1984
keyboard: qwerty123
密码不能为空
Das Passwort ist falsch
la contraseña es obligatoria
export TOKEN=$GITHUB_TOKEN
TOKEN="${GITHUB_TOKEN}"
PASSWORD=$(cat /run/secrets/db)
PASSWORD=%DB_PASSWORD%
password: ${{ secrets.DB_PASSWORD }}
password: "{{ vault_password }}"
API_KEY=<your key>
API_KEY=your-api-key-here
API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
API_KEY=...
PASSWORD=changeme
PASSWORD=********
PASSWORD=
PASSWORD=[redacted]
TOKEN_FILE=secrets2.txt
PWD=/srv/shop2
SSH_KEY=~/.ssh/id_ed25519
GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/key1.json
TOKEN_URL=https://example.com/oauth2/token
PASSWORD_MIN_LENGTH=1024
USE_TOKEN=true
max_tokens: 100000
"input_tokens": 123456
token_count = 123456
token = read_token(path)
token = self.token
token = tokens[0]
password = request.form["password"]
password = os.environ.get("DB_PASSWORD")
password=args.password,
connect(password=password)
password = new_password
const apiKey = process.env.API_KEY;
const token = await getToken();
secret = base64.b64decode(raw)
password: string;
password: str
password: Optional[str] = None
password: SecretStr
token: Option<String>,
secret: Uint8Array
key: bytes32
password VARCHAR(255) NOT NULL
password: z.string().min(8),
credentials: "include"
credentials: 'same-origin'
id-token: write
secrets: inherit
"password": "Password"
"password": "Enter your password"
"token": "access_token"
"apiKey": "OPENAI_API_KEY"
token: "test-token"
["password", "username"]
<input type="password" name="password2">
<password>${env.PASSWORD}</password>
<Item key={item.id} />
key: "user-profile-v2"
cache_key = "3f2a9c0d1e4b5a69"
public_key: 3f2a9c0d1e4b5a6978877665
"jsonwebtoken": "^9.0.2"
secretName: tls-cert-2024
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef: db
password:⏎  type: string
postgres://user:password@localhost/db
postgres://app:${DB_PASSWORD}@db/app
https://example.com:8080/a@b
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Use Bearer authentication
mysql -u root -p shop
docker run -u 1000:1000 -p 8080:80 mysql
mkdir -p build2024
echo $TOKEN | docker login --password-stdin
gh secret set TOKEN --body "$TOKEN"
git checkout task-runner-cleanup-for-the-release
npm_config_registry_override
commit 3f2a9c0d1e4b5a6978877665544332211aabbccd
src/token.ts:12:5
It starts with -----BEGIN PRIVATE KEY----- as usual
signed by did:key:z6MkhaXgBZDvotDkL5257faiztiGiC2QtKLGpbnnEGta2doK
The password must be 12+ characters
Store the token in localStorage
Our secret scanner flagged 3 files
the API key belongs to project-42
Passwords are hashed with PBKDF2-HMAC-SHA256
Use --token-file or the keyring
Pass the key to useMemo2
Invalid token at line 12, column 4
401 Unauthorized: token missing
Bitte Passwort eingeben
パスワードを入力してください
DB_PASSWORD=${DB_PASSWORD}
TOKEN=`cat token.txt`
API_KEY={api_key}
SECRET_NAME=prod/db2
AUTH_ENABLED=1
password: ENC[...]
token: *default_token
secretKeyRef: {name: db, key: password}
privateKey: CryptoKey
token: vscode.CancellationToken
password = hash_password(raw)
const secret = randomBytes(32).toString("hex")
api_key=settings.OPENAI_API_KEY
self._token = None
Token::Ident(name) => name,
password: {type: String, required: true}
auth = HTTPBasicAuth(user, password)
WHERE token = $1
<label for="password">Password</label>
The API key is stored in 1Password
Rotate the token every 90days
Set the password to something strong
The secret is in AWS-SecretsManager
token refresh is handled by useAuth0
Add a --secret flag to the build
password reset emails are sent by worker2
Error: token expired at 2026-01-02T10:00:00Z
fatal: could not read Password for 'https://example.com'
the key is ed25519
Passwort vergessen?
请输入密码：至少8位
mot de passe oublié
API_TOKEN=${API_TOKEN:?missing}
export PASSWORD="$(pass show db)"
SECRET_KEY=<generate one>
TOKEN=YOUR_TOKEN
read -s PASSWORD
AUTH_PROVIDER=auth0
KEY_ALGORITHM=RS256
password: !vault |
password: null
token: ${env:TOKEN}
key: ${{ runner.os }}-node20
tokenizer: cl100k_base
passwordField: "input#pw1"
let token = lexer.next_token()?;
token, err := jwt.Parse(raw, keyFunc)
secret = secrets.token_hex(32)
password = getpass()
self.api_key = api_key or default_key
pub secret: [u8; 32],
password?: string | undefined
private String password;
const key = `user:${id}`
key = "ArrowDown"
if token == "EOF":
auth: OAuth2Client
SELECT password FROM users WHERE id = 1
<PasswordInput label="Password" />
no sign of secret exfiltration
To get a token see https://www.example.org/rfc6749.html
""")
