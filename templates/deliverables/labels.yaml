# The bundled templates' own words. A missing one is taken from English, and `labels` in brand.yaml overrides any.
# A model translated these; no native speaker has checked them.

en:
  unsubscribe: Unsubscribe
  questions: Common questions
  steps: How it works
  plans: Pricing
  recommended: Recommended
  learn_more: Learn more
  downloads: Downloads
  subject: Subject
  logo: Logo
  post: Post
  variant: Variant
  headline: Headline
  headlines: Headlines
  description: Description
  path: Path
  primary_text: Primary text
  email: Email
  newsletter: Newsletter
  blog: Blog post
  landing_page: Landing page
  social: Posts and ads
  campaign_kit: Campaign kit
  calendar: Calendar
  deadline: Deadline

ar:
  unsubscribe: إلغاء الاشتراك
  questions: الأسئلة الشائعة
  steps: كيف يعمل
  plans: الأسعار
  recommended: موصى بها
  learn_more: اعرف المزيد
  downloads: التنزيلات
  subject: الموضوع
  logo: الشعار
  post: منشور
  variant: نسخة بديلة
  headline: العنوان
  headlines: العناوين
  description: الوصف
  path: المسار
  primary_text: النص الأساسي
  email: بريد إلكتروني
  newsletter: نشرة إخبارية
  blog: تدوينة
  landing_page: صفحة هبوط
  social: منشورات وإعلانات
  campaign_kit: حزمة الحملة
  calendar: التقويم
  deadline: الموعد النهائي

cs:
  unsubscribe: Odhlásit odběr
  questions: Časté dotazy
  steps: Jak to funguje
  plans: Ceník
  recommended: Doporučujeme
  learn_more: Více informací
  downloads: Ke stažení
  subject: Předmět
  calendar: Kalendář
  deadline: Termín

da:
  unsubscribe: Afmeld
  questions: Ofte stillede spørgsmål
  steps: Sådan virker det
  plans: Priser
  recommended: Anbefalet
  learn_more: Læs mere
  downloads: Downloads
  subject: Emne
  calendar: Kalender
  deadline: Frist

de:
  unsubscribe: Abmelden
  questions: Häufige Fragen
  steps: So funktioniert es
  plans: Preise
  recommended: Empfohlen
  learn_more: Mehr erfahren
  downloads: Downloads
  subject: Betreff
  logo: Logo
  post: Beitrag
  variant: Variante
  headline: Überschrift
  headlines: Überschriften
  description: Beschreibung
  path: Pfad
  primary_text: Primärer Text
  email: E-Mail
  newsletter: Newsletter
  blog: Blogbeitrag
  landing_page: Landingpage
  social: Beiträge und Anzeigen
  campaign_kit: Kampagnenpaket
  calendar: Kalender
  deadline: Frist

el:
  unsubscribe: Κατάργηση εγγραφής
  questions: Συχνές ερωτήσεις
  steps: Πώς λειτουργεί
  plans: Τιμές
  recommended: Προτείνεται
  learn_more: Μάθετε περισσότερα
  downloads: Λήψεις
  subject: Θέμα
  calendar: Ημερολόγιο
  deadline: Προθεσμία

es:
  unsubscribe: Cancelar suscripción
  questions: Preguntas frecuentes
  steps: Cómo funciona
  plans: Precios
  recommended: Recomendado
  learn_more: Más información
  downloads: Descargas
  subject: Asunto
  logo: Logotipo
  post: Publicación
  variant: Variante
  headline: Título
  headlines: Títulos
  description: Descripción
  path: Ruta
  primary_text: Texto principal
  email: Correo electrónico
  newsletter: Boletín
  blog: Artículo de blog
  landing_page: Página de destino
  social: Publicaciones y anuncios
  campaign_kit: Kit de campaña
  calendar: Calendario
  deadline: Fecha límite

fa:
  unsubscribe: لغو اشتراک
  questions: پرسش‌های متداول
  steps: نحوهٔ کار
  plans: قیمت‌ها
  recommended: پیشنهادی
  learn_more: بیشتر بدانید
  downloads: دانلودها
  subject: موضوع
  calendar: تقویم
  deadline: مهلت

fi:
  unsubscribe: Peru tilaus
  questions: Usein kysyttyä
  steps: Näin se toimii
  plans: Hinnat
  recommended: Suositeltu
  learn_more: Lue lisää
  downloads: Ladattavat tiedostot
  subject: Aihe
  calendar: Kalenteri
  deadline: Määräaika

fr:
  unsubscribe: Se désabonner
  questions: Questions fréquentes
  steps: Comment ça marche
  plans: Tarifs
  recommended: Recommandé
  learn_more: En savoir plus
  downloads: Téléchargements
  subject: Objet
  logo: Logo
  post: Publication
  variant: Variante
  headline: Titre
  headlines: Titres
  description: Description
  path: Chemin
  primary_text: Texte principal
  email: E-mail
  newsletter: Newsletter
  blog: Article de blog
  landing_page: Page de destination
  social: Publications et annonces
  campaign_kit: Kit de campagne
  calendar: Calendrier
  deadline: Date limite

he:
  unsubscribe: הסרה מרשימת התפוצה
  questions: שאלות נפוצות
  steps: איך זה עובד
  plans: מחירים
  recommended: מומלץ
  learn_more: מידע נוסף
  downloads: הורדות
  subject: נושא
  logo: לוגו
  post: פוסט
  variant: גרסה
  headline: כותרת
  headlines: כותרות
  description: תיאור
  path: נתיב
  primary_text: טקסט ראשי
  email: אימייל
  newsletter: ניוזלטר
  blog: פוסט בבלוג
  landing_page: דף נחיתה
  social: פוסטים ומודעות
  campaign_kit: ערכת קמפיין
  calendar: לוח שנה
  deadline: מועד אחרון

hi:
  unsubscribe: सदस्यता छोड़ें
  questions: अक्सर पूछे जाने वाले सवाल
  steps: यह कैसे काम करता है
  plans: कीमतें
  recommended: सुझाया गया
  learn_more: और जानें
  downloads: डाउनलोड
  subject: विषय
  calendar: कैलेंडर
  deadline: अंतिम तिथि

id:
  unsubscribe: Berhenti berlangganan
  questions: Pertanyaan umum
  steps: Cara kerjanya
  plans: Harga
  recommended: Direkomendasikan
  learn_more: Pelajari selengkapnya
  downloads: Unduhan
  subject: Subjek
  calendar: Kalender
  deadline: Tenggat

it:
  unsubscribe: Annulla l’iscrizione
  questions: Domande frequenti
  steps: Come funziona
  plans: Prezzi
  recommended: Consigliato
  learn_more: Scopri di più
  downloads: Download
  subject: Oggetto
  logo: Logo
  post: Post
  variant: Variante
  headline: Titolo
  headlines: Titoli
  description: Descrizione
  path: Percorso
  primary_text: Testo principale
  email: Email
  newsletter: Newsletter
  blog: Articolo del blog
  landing_page: Pagina di destinazione
  social: Post e annunci
  campaign_kit: Kit della campagna
  calendar: Calendario
  deadline: Scadenza

ja:
  unsubscribe: 配信停止
  questions: よくある質問
  steps: ご利用の流れ
  plans: 料金
  recommended: おすすめ
  learn_more: 詳しく見る
  downloads: ダウンロード
  subject: 件名
  logo: ロゴ
  post: 投稿
  variant: 別案
  headline: 見出し
  headlines: 見出し
  description: 説明文
  path: パス
  primary_text: メインテキスト
  email: メール
  newsletter: ニュースレター
  blog: ブログ記事
  landing_page: ランディングページ
  social: 投稿と広告
  campaign_kit: キャンペーンキット
  calendar: カレンダー
  deadline: 締め切り

ko:
  unsubscribe: 수신 거부
  questions: 자주 묻는 질문
  steps: 이용 방법
  plans: 요금
  recommended: 추천
  learn_more: 자세히 알아보기
  downloads: 다운로드
  subject: 제목
  calendar: 캘린더
  deadline: 마감일

nb:
  unsubscribe: Meld deg av
  questions: Vanlige spørsmål
  steps: Slik fungerer det
  plans: Priser
  recommended: Anbefalt
  learn_more: Les mer
  downloads: Nedlastinger
  subject: Emne
  calendar: Kalender
  deadline: Frist

nl:
  unsubscribe: Afmelden
  questions: Veelgestelde vragen
  steps: Zo werkt het
  plans: Prijzen
  recommended: Aanbevolen
  learn_more: Meer informatie
  downloads: Downloads
  subject: Onderwerp
  logo: Logo
  post: Bericht
  variant: Variant
  headline: Kop
  headlines: Koppen
  description: Beschrijving
  path: Pad
  primary_text: Primaire tekst
  email: E-mail
  newsletter: Nieuwsbrief
  blog: Blogartikel
  landing_page: Landingspagina
  social: Berichten en advertenties
  campaign_kit: Campagnepakket
  calendar: Kalender
  deadline: Deadline

pl:
  unsubscribe: Wypisz się
  questions: Częste pytania
  steps: Jak to działa
  plans: Cennik
  recommended: Polecany
  learn_more: Dowiedz się więcej
  downloads: Do pobrania
  subject: Temat
  calendar: Kalendarz
  deadline: Termin

pt:
  unsubscribe: Cancelar inscrição
  questions: Perguntas frequentes
  steps: Como funciona
  plans: Preços
  recommended: Recomendado
  learn_more: Saiba mais
  downloads: Downloads
  subject: Assunto
  logo: Logotipo
  post: Publicação
  variant: Variante
  headline: Título
  headlines: Títulos
  description: Descrição
  path: Caminho
  primary_text: Texto principal
  email: E-mail
  newsletter: Newsletter
  blog: Artigo de blog
  landing_page: Página de destino
  social: Publicações e anúncios
  campaign_kit: Kit da campanha
  calendar: Calendário
  deadline: Prazo

pt-pt:
  unsubscribe: Anular subscrição
  questions: Perguntas frequentes
  learn_more: Saber mais
  downloads: Transferências
  subject: Assunto

ro:
  unsubscribe: Dezabonare
  questions: Întrebări frecvente
  steps: Cum funcționează
  plans: Prețuri
  recommended: Recomandat
  learn_more: Află mai multe
  downloads: Descărcări
  subject: Subiect
  calendar: Calendar
  deadline: Termen limită

ru:
  unsubscribe: Отписаться
  questions: Частые вопросы
  steps: Как это работает
  plans: Цены
  recommended: Рекомендуем
  learn_more: Подробнее
  downloads: Материалы
  subject: Тема
  calendar: Календарь
  deadline: Крайний срок

sv:
  unsubscribe: Avsluta prenumerationen
  questions: Vanliga frågor
  steps: Så fungerar det
  plans: Priser
  recommended: Rekommenderas
  learn_more: Läs mer
  downloads: Nedladdningar
  subject: Ämne
  calendar: Kalender
  deadline: Sista dag

tr:
  unsubscribe: Abonelikten çık
  questions: Sık sorulan sorular
  steps: Nasıl çalışır
  plans: Fiyatlar
  recommended: Önerilen
  learn_more: Daha fazla bilgi
  downloads: İndirilebilir dosyalar
  subject: Konu
  calendar: Takvim
  deadline: Son tarih

uk:
  unsubscribe: Відписатися
  questions: Поширені запитання
  steps: Як це працює
  plans: Ціни
  recommended: Рекомендуємо
  learn_more: Докладніше
  downloads: Матеріали
  subject: Тема
  calendar: Календар
  deadline: Кінцевий термін

vi:
  unsubscribe: Hủy đăng ký
  questions: Câu hỏi thường gặp
  steps: Cách hoạt động
  plans: Bảng giá
  recommended: Đề xuất
  learn_more: Tìm hiểu thêm
  downloads: Tải xuống
  subject: Chủ đề
  calendar: Lịch
  deadline: Hạn chót

zh:
  unsubscribe: 退订
  questions: 常见问题
  steps: 使用方法
  plans: 价格
  recommended: 推荐
  learn_more: 了解更多
  downloads: 下载
  subject: 主题
  logo: 标志
  post: 帖子
  variant: 备选版本
  headline: 标题
  headlines: 标题
  description: 描述
  path: 路径
  primary_text: 正文
  email: 电子邮件
  newsletter: 简报
  blog: 博客文章
  landing_page: 落地页
  social: 帖子和广告
  campaign_kit: 营销活动资料包
  calendar: 日历
  deadline: 截止日期

zh-hant:
  unsubscribe: 取消訂閱
  questions: 常見問題
  steps: 使用方式
  plans: 價格
  recommended: 推薦
  learn_more: 瞭解詳情
  downloads: 下載
  subject: 主旨
  logo: 標誌
  post: 貼文
  variant: 備選版本
  headline: 標題
  headlines: 標題
  description: 說明
  path: 路徑
  primary_text: 主要文字
  email: 電子郵件
  newsletter: 電子報
  blog: 部落格文章
  landing_page: 到達網頁
  social: 貼文和廣告
  campaign_kit: 行銷活動資料包
  calendar: 行事曆
  deadline: 截止日期
